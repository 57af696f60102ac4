"""Start, run and repeat analyses: their services, jobs and manifests."""
