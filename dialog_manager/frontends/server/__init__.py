"""The turn protocol over HTTP and WebSocket, and the page."""
