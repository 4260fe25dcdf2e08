sed -i.bak 's/items=\[\]/items=()/; s/= items$/= list(items)/' cart.py
