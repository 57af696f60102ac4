"""Users, their roles, and the invitations through which they join."""
