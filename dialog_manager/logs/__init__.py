"""The turn log, the DSTC formats and the DSTC metrics."""
