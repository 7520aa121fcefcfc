"""Structures over points: grids, trees and what is measured with them."""
