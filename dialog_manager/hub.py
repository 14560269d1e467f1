"""Models from the Hugging Face hub."""

import logging
from collections.abc import Sequence
from pathlib import Path

from dialog_manager.errors import DialogManagerError

_log = logging.getLogger(__name__)


def download(repository: str, files: Sequence[str]) -> Path:
    """The folder that holds the files. Once they are there, the network is not used again."""
    import huggingface_hub as hub  # slow, and most commands do without it

    for file in files:
        try:
            if not isinstance(path := hub.try_to_load_from_cache(repository, file), str):
                # Unlike the download, this gives up at once where there is no network.
                hub.get_hf_file_metadata(hub.hf_hub_url(repository, file))
                _log.info("downloading %s from %s", file, repository)
                path = hub.hf_hub_download(repository, file)
        except Exception as error:  # the hub's errors are those of whichever HTTP client it uses
            raise DialogManagerError(
                f"cannot download {file} from huggingface.co/{repository} ({type(error).__name__}): "
                "check the name and the network, or give the path of a copy"
            ) from error
    return Path(str(path).removesuffix(str(Path(file))))
