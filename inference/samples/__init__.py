"""Generated data for trying Viscera with no scan at hand. `abdomen` draws a CT."""
