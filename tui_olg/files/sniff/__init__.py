"""From bytes to a description. All guessing and asking is done here."""
