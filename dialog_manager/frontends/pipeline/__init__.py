"""Processors for a Pipecat pipeline, which does the streaming and the telephony."""
