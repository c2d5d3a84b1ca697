wearcast_part(scaling PUBLIC wearcast_selection)
# What wearcast_scaling links publicly reaches the program.
