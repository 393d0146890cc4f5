"""What is done on the stage. One activity never imports another."""
