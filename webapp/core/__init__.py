"""The footing that every app stands on: storage, downloads, events, logs and the page shell."""
