"""From files to a draft's items, for each kind of dataset. Only jobs import this."""
