"""Site software, each recognised from its pages and never from a host name."""
