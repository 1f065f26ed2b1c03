"""The widgets and session state that pages share."""
