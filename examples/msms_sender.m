function msms_sender(host, port)
% Bends the left elbow to 90 degrees and raises the right arm with binary Feature Commands, then
% adds a target in JSON.
%
%     myostage live msms://127.0.0.1:11114
%     >> msms_sender
%
% MATLAB needs no toolbox for this. Octave needs its sockets package.
if nargin < 1, host = '127.0.0.1'; end
if nargin < 2, port = 11114; end
[send, finish] = open_udp(host, port);
closing = onCleanup(finish);

for share = (1:50) / 50
    % myostage model info lists the numbers. 144 is adduction, flexion and rotation.
    send([uint8(2), joint(42, share * pi / 2), joint(144, [0, share * pi / 3, 0])]);
    pause(0.02);
end

commands = {{'target', 'create', 'sphere'}, {'target', 'position', [0.5, 1.2, 0.2]}};
send(unicode2native(jsonencode(commands), 'UTF-8'));
end

function record = joint(component, values)
record = [uint8(' J'), big_endian(int16([component, numel(values)])), big_endian(single(values))];
end

function bytes = big_endian(values)
[~, ~, order] = computer;
if order == 'L', values = swapbytes(values); end
bytes = typecast(values, 'uint8');
end

function [send, finish] = open_udp(host, port)
if exist('OCTAVE_VERSION', 'builtin')
    pkg('load', 'sockets');
    udp = socket(AF_INET, SOCK_DGRAM, 0);
    connect(udp, struct('addr', host, 'port', port));
    write = str2func('send');
    send = @(bytes) write(udp, bytes);
    finish = @() disconnect(udp);
else
    udp = java.net.DatagramSocket();
    stage = java.net.InetAddress.getByName(host);
    send = @(bytes) udp.send(java.net.DatagramPacket(typecast(bytes, 'int8'), numel(bytes), stage, port));
    finish = @() udp.close();
end
end
