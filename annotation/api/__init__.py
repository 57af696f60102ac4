"""The API of studies, with the same roles and blindness as the pages."""
