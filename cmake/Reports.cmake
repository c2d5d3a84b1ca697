wearcast_part(chart PUBLIC wearcast_core)
wearcast_part(explore PUBLIC wearcast_pipeline)
wearcast_part(report PUBLIC wearcast_chart wearcast_explore wearcast_selection)
wearcast_part(scaling PUBLIC wearcast_selection wearcast_report)
# What wearcast_scaling links publicly reaches the program.
