"""Live, shared sessions: a hologram rendered here and shown elsewhere.

`room.Room` holds the scene and its peers. Each `peer.Peer` talks over a WebSocket, sends poses,
and gets H.264 from its own `feed.Feed`, by `webrtc` if that connects and by the socket if not.
"""
