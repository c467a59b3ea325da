"""Constants that both the protocol and the command line need. Light, since `--help` imports it."""

DEFAULT_PORT = 47615
MAX_NAME_LENGTH = 80
