// An FLL file and rows of numbers in, fuzzylite's nanoseconds per row and then its answers out.
// Usage: peer_runner MODEL.fll ROWS.txt
#include <fl/Headers.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <memory>
#include <vector>

int main(int count, char** arguments) try {
    if (count != 3) return 2;
    fl::fuzzylite::setLogging(false);  // its warnings go to standard output
    const std::unique_ptr<fl::Engine> engine(fl::FllImporter().fromFile(arguments[1]));
    std::ifstream file(arguments[2]);
    const std::vector<double> values{std::istream_iterator<double>(file), {}};
    std::vector<double> answers(values.size() / engine->numberOfInputVariables());

    using Clock = std::chrono::steady_clock;
    Clock::duration best = Clock::duration::max();
    for (int timing = 0; timing < 6; ++timing) {
        const Clock::time_point start = Clock::now();
        auto value = values.begin();
        for (double& answer : answers) {
            for (fl::InputVariable* input : engine->inputVariables()) input->setValue(*value++);
            engine->process();
            answer = engine->getOutputVariable(0)->getValue();
        }
        best = std::min(best, Clock::now() - start);
    }
    std::printf("%f\n", std::chrono::duration<double, std::nano>(best).count() / answers.size());
    for (double answer : answers) std::printf("%.17g\n", answer);
} catch (const std::exception&) {
    return 1;  // fuzzylite cannot load or run the model
}
