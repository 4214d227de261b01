"""All of Viscera's computation. Nothing here knows about the site or imports Django."""
