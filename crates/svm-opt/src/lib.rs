//! Support vector machines with grid, genetic and particle swarm search.
