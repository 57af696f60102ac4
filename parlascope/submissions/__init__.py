"""Every page's form counts only once, and what was typed in it is kept if the session expires."""
