"""What a package depends on."""
