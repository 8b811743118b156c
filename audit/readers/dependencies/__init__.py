"""What manifests declare and what lock files hold, one module per format."""
