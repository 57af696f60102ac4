"""The web server. Its own process serves annotators and accounts, and stays small.

Everything else is answered by a research process, which is started when it is needed and ended when it is idle.
An export or a chart thus cannot hold up or kill somebody's labelling, and its memory is given back.

serving.py           the command, and the web process
application.py       what both processes do to get ready
research_views.py    how the URLs name a view of the research process
early_refusal.py     a large request's sender is checked before its body is stored
dispatching.py       which process and which thread a request goes to
relay.py             the web process's side of a request that it passes on
research_process.py  the other side
"""
