"""How far an agent carries an instruction through layers of skills that create skills."""
