"""Models, experiments and scored corpora for programs."""
