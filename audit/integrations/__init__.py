"""The files that connect the auditor to CI and to coding agents."""
