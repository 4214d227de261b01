"""Files on their way in, by any route, until a job has imported them."""
