"""Users, roles, API tokens, and the checks that every request passes."""
