"""The dialogue manager, its sessions, the turn protocol and replay."""
