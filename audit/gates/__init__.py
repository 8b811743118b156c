"""The only code that runs the audited project's commands."""
