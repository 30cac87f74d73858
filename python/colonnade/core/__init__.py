"""The modules that Hustle programs import by these names. `colonnade.hustle` implements them."""
