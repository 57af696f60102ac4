"""An operation's input is one typed request. Its form, its API fields and its command options are made from that."""
