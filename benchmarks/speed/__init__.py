"""Every feature through every interface: the table of docs/speed.md."""
