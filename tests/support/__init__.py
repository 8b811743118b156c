"""What the tests build their workspaces and servers with."""
