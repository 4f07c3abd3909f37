"""Templates, style sheets and ES modules. There is no build step."""
