"""The Hidden Information State tracker of Lee, Lim, Kim and Kim (2014), and its extension `his-plus`."""
