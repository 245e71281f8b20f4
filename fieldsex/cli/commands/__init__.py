"""The commands. Each module here is found and imported by `cli.main`."""
