"""Live sessions. A job (`hosting`) renders each; `sockets` lets members and paired devices in."""
