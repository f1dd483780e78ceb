"""What NDI and Nace Console share: operations, jobs and results."""
