"""Running an installation: the server, upgrades, backups and checks."""
