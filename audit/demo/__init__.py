"""The guided tour of `package-audit demo`: a sample workspace, and the story that plays in it."""
