"""Studies for programs, with the same roles and blindness as on the pages."""
