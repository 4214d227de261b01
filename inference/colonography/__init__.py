"""Virtual endoscopy: the gas in a CT (`gas`), a way through it (`route`), and what a scope sees."""
