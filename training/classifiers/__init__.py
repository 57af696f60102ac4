"""Train, register, test and use one model."""
