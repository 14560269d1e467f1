"""The floor under `serve`: FastAPI and uvicorn, which commit each request to SQLite, and no more."""

import sqlite3
import sys

import uvicorn
from fastapi import FastAPI, Request, Response

from dialog_manager.frontends.address import address_of, listen

if __name__ == "__main__":
    app, database = FastAPI(), sqlite3.connect(sys.argv[1], isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE turns (body)")

    @app.post("/turn")
    async def turn(request: Request) -> Response:
        database.execute("INSERT INTO turns VALUES (?)", (body := await request.body(),))
        return Response(body)

    listener = listen("127.0.0.1", 0)
    print(address_of(listener), file=sys.stderr, flush=True)
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_keep_alive=75)
    uvicorn.Server(config).run([listener])
