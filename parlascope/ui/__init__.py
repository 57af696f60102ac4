"""What all pages and commands share: forms, charts, downloads, uploads, error pages and console output."""
