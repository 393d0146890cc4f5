"""How others on the local network can name this computer. Nothing is sent to find out."""

import ipaddress
import re
import socket

import ifaddr

# Adapters that usually lead to containers, virtual machines or tunnels rather than to the room.
_VIRTUAL = re.compile(
    r"docker|^br-|^bridge|veth|virbr|vmnet|vbox|virtual|vmware|wsl|^u?tun|^tap|^wg|tailscale|vpn",
    re.IGNORECASE,
)


def lan_addresses() -> list[str]:
    """This computer's IPv4 addresses, starting with the one that a tablet most likely reaches."""
    ranks = {}
    for adapter in ifaddr.get_adapters():
        virtual = bool(_VIRTUAL.search(adapter.nice_name))
        for each in adapter.ips:
            if not isinstance(each.ip, str):
                continue
            address = ipaddress.IPv4Address(each.ip)
            if not (address.is_loopback or address.is_unspecified):
                ranks[each.ip] = (address.is_link_local, virtual, not address.is_private)
    return sorted(ranks, key=ranks.__getitem__)


def host_names() -> list[str]:
    """Its name, alone and as multicast DNS gives it, unless no link could hold that name."""
    name = socket.gethostname().lower().partition(".")[0]
    return [name, f"{name}.local"] if re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", name) else []
