import os

from dialog_manager.compiled import source_digest


def test_the_cache_key_follows_whatever_compiled_code_can_reach(tmp_path):
    package = tmp_path / "dialog_manager"
    (package / "inner").mkdir(parents=True)
    sources = {
        "loop.py": "from dialog_manager.inner import callee\n@kernel\ndef run(): ...\n",
        "inner/callee.py": "from dialog_manager.limits import MOST\n",
        "limits.py": "MOST = 1\n",
        "printing.py": "from dialog_manager.loop import run\n",
    }
    for name, text in sources.items():
        (package / name).write_text(text)

    def changes_key(name):
        path, before = package / name, source_digest(package)
        stamp = path.stat().st_mtime_ns
        path.write_text(sources[name] + "# edited\n")
        os.utime(path, ns=(stamp, stamp))
        return source_digest(package) != before

    assert {name: changes_key(name) for name in sources} == dict(zip(sources, [True, True, True, False]))
