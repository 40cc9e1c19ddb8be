"""The choice of a guess where no cell is safe. `choice` joins the rules."""
