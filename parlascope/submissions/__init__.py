"""What holds for every page's form: it counts once, and what was typed in it survives the end of a login."""
