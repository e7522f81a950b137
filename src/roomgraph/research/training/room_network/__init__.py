"""The network that types a room and groups its objects into regions."""
