import threading
import time
from contextlib import ExitStack

import httpx
import pytest
import uvicorn

from dialog_manager.engine.manager import DialogManager
from dialog_manager.frontends.address import address_of, listen
from dialog_manager.frontends.server.access import Access
from dialog_manager.frontends.server.app import create_app
from dialog_manager.frontends.service import Limits, Service
from dialog_manager.store.dialogues import Store


@pytest.fixture(scope="session")
def manager(town):
    return DialogManager(town)


class Client(httpx.Client):
    def say(self, text, session="a", **fields):
        return self.post("turn", json={"session": session, "text": text, **fields})


@pytest.fixture
def client_of():
    with ExitStack() as stack:
        yield lambda url, **options: stack.enter_context(
            Client(base_url=url, trust_env=False, timeout=60, verify=False, **options)
        )


@pytest.fixture
def site(manager, tmp_path, client_of):
    """Starts a server in a thread, and gives a client of it. All servers of a test share one store."""
    running = []

    def start(manager=manager, domain="town-info", tokens=(), origins=(), voice=None, **limits):
        service = Service(manager, Store(tmp_path / "store.db"), domain, Limits(**limits))
        app, listener = create_app(service, Access(tokens, origins), voice), listen("127.0.0.1", 0)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        client = client_of(f"http://{address_of(listener)}/")
        client.service = service
        thread.start()
        running.append((server, thread))
        while thread.is_alive() and not server.started:
            time.sleep(0.005)
        return client

    yield start
    for server, _ in running:
        server.should_exit = True
    for _, thread in running:
        thread.join()


@pytest.fixture
def client(site):
    return site()
