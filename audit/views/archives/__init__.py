"""What a package's published archive would hold, worked out without running a packer."""
